"""What prepares boxes and keeps them supplied."""
