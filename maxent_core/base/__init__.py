"""Small pieces that every part needs: errors, limits, paths, arrays, progress and caches."""
