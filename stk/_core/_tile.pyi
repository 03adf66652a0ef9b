from stk._core._forest import Forest

class Tile:
    first_tree: int
    n_trees: int
    @staticmethod
    def of(forest: Forest, first_tree: int, end: int) -> Tile: ...
