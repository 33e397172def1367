"""Pictures, with matplotlib and plotnine, which are imported only on use."""
