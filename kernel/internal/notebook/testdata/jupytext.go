// ---
// jupyter:
//   jupytext:
//     text_representation:
//       extension: .go
//       format_name: percent
//       format_version: '1.3'
//       jupytext_version: 1.19.1
//   kernelspec:
//     display_name: Go (Sluice)
//     language: go
//     name: sluice
// ---

// %% [markdown]
// # Title
//
// %d and !x stay text

// %%
// %env MODE=prod
// !ls -l
!./run.sh
// // %reset
// // !rm data
x := 1
x?

// %% [raw]
// raw text

// %%
// %%time
ok := x > 0 &&
// !done()
s := `
// %s rows
// // %v
`

// %% tags=["slow", "skip-execution"]
panic(1)

// %% tags=["active-ipynb"]
// %reset

// %% magic_args="-e" language="bash"
// echo hi

// %%
// %%timeit -n 3
f()

// %% Hot loop
// %%native
// %time f()
