//go:build !amd64 || purego

package vec

func fastestShareKernels() shareKernels { return plainShareKernels }
