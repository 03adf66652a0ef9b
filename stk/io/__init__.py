"""Text, tables and the model archive. Knows no trees and no estimators."""
