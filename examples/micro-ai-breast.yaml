# MICRO-AI's two breast cancer series. In this folder:
#   omicsweep fetch GSE2034 -o GSE2034.zarr
#   omicsweep fetch GSE7390 -o GSE7390.zarr
#   omicsweep run micro-ai-breast.yaml -o breast-run
# This has not been run on the real series: check the columns with `omicsweep info`.
preset: micro-ai
datasets:
  GSE2034:
    matrix: GSE2034.zarr
    label: "bone relapses (1=yes, 0=no)"      # the outcome that its series matrix carries
  GSE7390:
    matrix: GSE7390.zarr
    label: {time: t.dmfs, event: e.dmfs, horizon: 1826}     # distant metastasis within five years
