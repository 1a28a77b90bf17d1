package parquet

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// checkDictionaries verifies the checksums of dictionary pages, which the library does only for data pages.
func checkDictionaries(file *library.File) error {
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			start := column.MetaData.DictionaryPageOffset
			if start == 0 {
				continue
			}
			if err := checkPage(bufio.NewReader(io.NewSectionReader(file, start, file.Size()-start))); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPage(page io.Reader) error {
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(page)).Decode(&header); err != nil || header.CRC == 0 {
		return err
	}
	checksum := crc32.NewIEEE()
	if _, err := io.CopyN(checksum, page, int64(header.CompressedPageSize)); err != nil {
		return err
	}
	if checksum.Sum32() != uint32(header.CRC) {
		return errors.New("the checksum of a dictionary is wrong")
	}
	return nil
}
