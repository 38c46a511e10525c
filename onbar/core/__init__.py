"""What every layer shares: limits, diagnostics, definitions and manifests."""
