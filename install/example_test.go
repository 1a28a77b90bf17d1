package install_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/install"
)

// Jupyter will start this program as "PROGRAM serve CONNECTION_FILE".
func ExampleKernel() {
	k := install.Kernel{
		Name: "sales", DisplayName: "Go (sales)", Args: []string{"serve"},
		Prefix: filepath.Join(os.TempDir(), "example-venv"),
	}
	dir, err := k.Install()
	if err != nil {
		log.Fatal(err)
	}
	inside, _ := filepath.Rel(k.Prefix, dir)
	fmt.Println(filepath.ToSlash(inside))
	if _, err := k.Uninstall(); err != nil {
		log.Fatal(err)
	}
	// Output: share/jupyter/kernels/sales
}
