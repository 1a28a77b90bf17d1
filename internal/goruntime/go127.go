//go:build go1.27

package goruntime

const mapWords = 11
