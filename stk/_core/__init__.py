"""What only the compiled loop needs: forests, the tile index, wide numbers, and the engine that drives it."""
