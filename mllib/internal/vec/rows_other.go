//go:build (!amd64 && !arm64) || purego

package vec

var (
	rowDots   = rowDotsGo
	addRows   = addRowsGo
	sumNarrow = sumNarrowGo
	sumTile   = sumTileGo
	eliminate = eliminateGo

	subtractProducts = subtractProductsGo
)
