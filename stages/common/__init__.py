"""What the stages share: params, the stage context and fingerprints."""
