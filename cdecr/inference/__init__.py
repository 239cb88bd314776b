"""In-memory pipelines that apply a trained model."""
