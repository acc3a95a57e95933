"""Growing trees and routing rows through them. The only package that imports numba."""
