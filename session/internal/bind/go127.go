//go:build go1.27

package bind

import _ "embed"

const release = "go1.27"

//go:embed go1.27.zip
var differences []byte
