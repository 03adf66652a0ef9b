"""The classifiers of trees and of questions, their evaluation and their explanations."""
