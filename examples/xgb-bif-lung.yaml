# XGB-BIF's lung tumours and normal tissue, from GSE62944. That series keeps its tumour and normal
# counts as two files inside GSE62944_RAW.tar, which `fetch` does not unpack. Join their LUSC columns
# into one table, and list each TCGA barcode with its tissue.
# This has not been run on the real series.
preset: xgb-bif
datasets:
  GSE62944:
    matrix: lusc-counts.tsv.gz
    samples: lusc-samples.csv
    label: tissue                     # the barcodes group each patient's samples by themselves
