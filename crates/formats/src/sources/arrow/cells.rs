//! The cells of an Arrow array.

use arrow_array::{Array, ArrayAccessor, cast::AsArray, downcast_integer_array, types::*};
use arrow_schema::{DataType, TimeUnit};
use confero_cells::Cell;
use jiff::SignedDuration;

/// The cell in a given row.
pub type CellAt<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// `None` for a type that has no place in a table, such as a list.
pub fn cells_of<'a>(array: &'a dyn Array) -> Option<CellAt<'a>> {
    let text = |text: &'a str| Cell::Text(text.trim());
    Some(downcast_integer_array!(
        array => each(array, |integer| Cell::Integer(integer.into())),
        DataType::Null => Box::new(|_| Cell::Empty),
        DataType::Boolean => each(array.as_boolean(), Cell::of_boolean),
        DataType::Float16 => each(array.as_primitive::<Float16Type>(), |number| Cell::Number(number.into())),
        DataType::Float32 => each(array.as_primitive::<Float32Type>(), |number| Cell::Number(number.into())),
        DataType::Float64 => each(array.as_primitive::<Float64Type>(), Cell::Number),
        DataType::Decimal32(_, scale) => decimals::<Decimal32Type>(array, *scale),
        DataType::Decimal64(_, scale) => decimals::<Decimal64Type>(array, *scale),
        DataType::Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale),
        DataType::Decimal256(_, scale) => decimals::<Decimal256Type>(array, *scale),
        DataType::Utf8 => each(array.as_string::<i32>(), text),
        DataType::LargeUtf8 => each(array.as_string::<i64>(), text),
        DataType::Utf8View => each(array.as_string_view(), text),
        DataType::Dictionary(..) => dictionary(array)?,
        _ => dates(array)?,
    ))
}

fn each<'a, A: ArrayAccessor + 'a>(array: A, cell: impl Fn(A::Item) -> Cell<'a> + 'a) -> CellAt<'a> {
    Box::new(move |row| if array.is_valid(row) { cell(array.value(row)) } else { Cell::Empty })
}

/// Goes through text, which rounds as the same number in a CSV file does.
fn decimals<T: DecimalType<Native: std::fmt::Display>>(array: &dyn Array, scale: i8) -> CellAt<'_> {
    each(array.as_primitive::<T>(), move |digits| match (scale, digits.to_string().parse()) {
        (0, Ok(integer)) => Cell::Integer(integer),
        _ => format!("{digits}e{}", -i16::from(scale)).parse().map_or(Cell::Empty, Cell::Number),
    })
}

fn dictionary(array: &dyn Array) -> Option<CellAt<'_>> {
    let dictionary = array.as_any_dictionary();
    if dictionary.values().is_empty() {
        return Some(Box::new(|_| Cell::Empty));
    }
    let (keys, values) = (dictionary.normalized_keys(), cells_of(dictionary.values())?);
    Some(Box::new(move |row| if dictionary.keys().is_valid(row) { values(keys[row]) } else { Cell::Empty }))
}

fn dates(array: &dyn Array) -> Option<CellAt<'_>> {
    use {DataType::*, SignedDuration as Span, TimeUnit::*};
    Some(match array.data_type() {
        Date32 => since_1970::<Date32Type>(array, |days| Span::from_hours(24 * days)),
        Date64 => since_1970::<Date64Type>(array, Span::from_millis),
        Timestamp(Second, _) => since_1970::<TimestampSecondType>(array, Span::from_secs),
        Timestamp(Millisecond, _) => since_1970::<TimestampMillisecondType>(array, Span::from_millis),
        Timestamp(Microsecond, _) => since_1970::<TimestampMicrosecondType>(array, Span::from_micros),
        Timestamp(Nanosecond, _) => since_1970::<TimestampNanosecondType>(array, Span::from_nanos),
        Time32(Second) => since_1970::<Time32SecondType>(array, Span::from_secs),
        Time32(Millisecond) => since_1970::<Time32MillisecondType>(array, Span::from_millis),
        Time64(Microsecond) => since_1970::<Time64MicrosecondType>(array, Span::from_micros),
        Time64(Nanosecond) => since_1970::<Time64NanosecondType>(array, Span::from_nanos),
        _ => return None,
    })
}

fn since_1970<T: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &dyn Array,
    span: fn(i64) -> SignedDuration,
) -> CellAt<'_> {
    each(array.as_primitive::<T>(), move |count| Cell::Date(span(count.into()).as_secs_f64()))
}
