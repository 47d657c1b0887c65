"""Link prediction: filtered ranks, AUROC and AUPR."""
