//go:build !go1.27

package goruntime

// mapWords is the number of words that follow the header in a map's descriptor.
const mapWords = 8
