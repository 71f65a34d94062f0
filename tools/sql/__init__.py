"""What a statement says about its own result: its constants, its period and its order."""
