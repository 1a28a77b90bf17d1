// %% tags=["parameters"]
n := 3

// %%
n * n
