//! A table of named columns as a Parquet file.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use crate::animated::{Column, Table};

pub fn write_table(table: &Table, mut out: impl Write) -> io::Result<()> {
    // The library's writer wants one that can be sent to another thread.
    out.write_all(&encode(table).map_err(io::Error::other)?)?;
    out.flush()
}

fn encode(table: &Table) -> Result<Vec<u8>, ParquetError> {
    let fields = table.iter().map(|(name, column)| field(name, column).map(Arc::new));
    let schema = Type::group_type_builder("schema")
        .with_fields(fields.collect::<Result<_, _>>()?)
        .build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_created_by("simkiln".to_owned());
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))?;
    let mut group = file.next_row_group()?;
    for (_, column) in table {
        let writer = group.next_column()?.expect("the schema has a field for each column");
        match column {
            Column::Flags(cells) => fill::<BoolType, _>(writer, cells, |flag| *flag),
            Column::Integers(cells) => fill::<Int64Type, _>(writer, cells, |number| *number),
            Column::Numbers(cells) => fill::<DoubleType, _>(writer, cells, |number| *number),
            Column::Texts(cells) => {
                fill::<ByteArrayType, _>(writer, cells, |text| ByteArray::from(&**text))
            }
        }?;
    }
    group.close()?;
    file.into_inner()
}

fn field(name: &str, column: &Column) -> Result<Type, ParquetError> {
    let (physical, logical) = match column {
        Column::Flags(_) => (Physical::BOOLEAN, None),
        Column::Integers(_) => (Physical::INT64, None),
        Column::Numbers(_) => (Physical::DOUBLE, None),
        Column::Texts(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

fn fill<D: DataType, T>(
    mut writer: SerializedColumnWriter,
    cells: &[Option<T>],
    value: impl Fn(&T) -> D::T,
) -> Result<(), ParquetError> {
    let values: Vec<D::T> = cells.iter().flatten().map(value).collect();
    let levels: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
    writer.typed::<D>().write_batch(&values, Some(&levels), None)?;
    writer.close()
}
