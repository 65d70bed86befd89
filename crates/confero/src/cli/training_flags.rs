//! The flags that set how a model is trained.
