//go:build (!amd64 && !arm64) || purego

package vec

func fastestShareKernels() shareKernels { return plainShareKernels }
