"""The user's own file, made ready for other programs to load with their own types."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from trees.core.data.features import Feature, Kind
from trees.core.ingest import ScoringInput


@dataclass(frozen=True, eq=False)
class Original:
    path: Path
    reading: ScoringInput
    name: str = ""  # of a file that was appended to the first

    def has_any(self, features: list[Feature]) -> bool:
        return any(feature.name in self.reading.places for feature in features)

    def copy(self, features: list[Feature], folder: Path) -> dict[str, Any]:
        """Write the features' columns, with no cell changed, and say how to load them.

        Titles, totals and the encoding are left behind, as an engineer would tell any loader of those.
        """
        places, cells = self.reading.places, self.reading.cells
        features = [feature for feature in features if feature.name in places]
        in_file = [cells.column_names[places[feature.name]] for feature in features]
        columns = {feature.name: f"c{number}" for number, feature in enumerate(features)}
        if (stored := self._parquet_columns(in_file)) is not None:
            pq.write_table(stored.rename_columns([*columns.values()]), path := folder / "original.parquet")
            return {"path": str(path), "columns": columns, "dates": []}
        written = pa.table({columns[f.name]: cells.column(places[f.name]) for f in features})
        written = written.append_column("line", pa.array(self.reading.lines))  # so that no line is empty
        pyarrow.csv.write_csv(
            written, path := folder / "original.csv", pyarrow.csv.WriteOptions(delimiter=";")
        )
        is_text = self.reading.report.format == "text"
        comma = is_text and any(feature.notation.decimal == "," for feature in features)
        dates = [] if is_text else [columns[f.name] for f in features if f.kind is Kind.DATE]
        return {"path": str(path), "columns": columns, "dates": dates, "decimal": "," if comma else "."}

    def _parquet_columns(self, names: list[str]) -> pa.Table | None:
        with self.path.open("rb") as file:
            if not names or file.read(4) != b"PAR1" or not {*names} <= {*pq.read_schema(self.path).names}:
                return None
        stored = pq.ParquetFile(self.path).read(names).replace_schema_metadata()
        return stored.select(names).take(self.reading.lines - 1)
