"""A user's own saliency maps, in a folder."""

from pathlib import Path

from texsight.attention import SALIENCY_MODELS
from texsight.batch.catalogue import Catalogue
from texsight.batch.inputs import find_images
from texsight.errors import FileError
from texsight.imaging.outputs import FilePath
from texsight.tables.table import listed


class StoredMaps:
    """They are named like the images, or as `saliency` names them: IMAGE.MODEL.png."""

    def __init__(self, name: str, folder: FilePath) -> None:
        """Of several models' maps, `name` picks its own."""
        files, failures = find_images(folder, drawings=True)
        if failures or not Path(folder).exists():
            raise FileError(failures[0].message if failures else f"there is no folder {folder}")
        tags = sorted({Path(file.stem).suffix[1:] for file in files} & {name, *SALIENCY_MODELS})
        if tags and name not in tags and (len(tags) > 1 or name in SALIENCY_MODELS):
            raise FileError(
                f"{folder} holds the maps of {listed(tags)}, and none of {name!r}; "
                f"name one, as in --maps {tags[0]}={folder}"
            )
        tag = tags[0] if len(tags) == 1 else name
        self._name, self._catalogue = name, Catalogue(files, [], tag=tag)

    def map_of(self, image: Path) -> Path:
        if (found := self._catalogue.image_of(str(image), image)) is None:
            raise FileError(f"the maps of {self._name!r} have none called {image.stem!r}; add it")
        return found
