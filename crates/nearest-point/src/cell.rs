//! The cells of a grid on the map, and the keys of the points in them.

use std::ops::Range;

use crate::point::{EARTH_RADIUS_METRES, Point};

/// The bits of each coordinate in a key.
pub const BITS: u32 = 26;

/// The latitude at which the grid of Redis and Valkey ends. We put any point that is nearer to a
/// pole in the first or the last row.
const MAX_LATITUDE: f64 = 85.051_128_78;

/// One cell of a grid on the map.
///
/// ```
/// use nearest_point::{Cell, Point};
///
/// let london = Point::new(51.5072, -0.1276)?;
/// assert!(Cell::of(london, 10).keys().contains(&Cell::key_of(london)));
/// # Ok::<(), nearest_point::PointError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
// region: cell
pub struct Cell {
    /// The bits in a column or row number. With 2, the grid is 4 by 4.
    bits: u32,
    column: u64,
    row: u64,
}
// endregion: cell

// region: interleave
/// Takes a bit from the column and a bit from the row in turn,
/// starting with the highest of their `bits` bits.
fn interleave(column: u64, row: u64, bits: u32) -> u64 {
    let mut key = 0;
    for position in (0..bits).rev() {
        let column_bit = (column >> position) & 1;
        let row_bit = (row >> position) & 1;
        key = (key << 2) | (column_bit << 1) | row_bit;
    }
    key
}
// endregion: interleave

impl Cell {
    /// The cell that holds a point, in a grid of `2^bits` columns. The finest grid has [`BITS`] bits.
    pub fn of(point: Point, bits: u32) -> Self {
        let bits = bits.min(BITS);
        // Dropping the low bits of a column of the finest grid gives the column of a coarser grid.
        let dropped_bits = BITS - bits;
        Self {
            bits,
            column: finest_slice(point.longitude(), 180.0) >> dropped_bits,
            row: finest_slice(point.latitude(), MAX_LATITUDE) >> dropped_bits,
        }
    }

    /// A point's key. In the finest grid each cell has exactly one key, so we take that one.
    pub fn key_of(point: Point) -> u64 {
        Self::of(point, BITS).keys().start
    }

    // region: keys
    /// The keys of all the points in this cell.
    pub fn keys(self) -> Range<u64> {
        let prefix = interleave(self.column, self.row, self.bits);
        // The bits after the prefix can be anything.
        let free_bits = 2 * (BITS - self.bits);
        let start = prefix << free_bits;
        let end = (prefix + 1) << free_bits;
        start..end
    }
    // endregion: keys

    /// This cell and the cells that touch it: nine in all, except at a pole or in a tiny grid.
    pub(crate) fn with_neighbours(self) -> Vec<Self> {
        // The grid has this many cells along each side: 2 to the power of `bits`.
        let side = 1 << self.bits;
        // Columns wrap round at the date line, so the last column lies west of column 0.
        let west_column = (self.column + side - 1) % side;
        // Rows do not wrap round: they stop at the poles.
        let south_row = self.row.saturating_sub(1);
        let north_row = (self.row + 1).min(side - 1);

        let mut cells = Vec::with_capacity(9);
        // Visit three columns, from west to east. If the whole grid has fewer than three columns,
        // stop sooner, so that no column is visited twice.
        for step_east in 0..side.min(3) {
            let column = (west_column + step_east) % side;
            for row in south_row..=north_row {
                cells.push(Self {
                    bits: self.bits,
                    column,
                    row,
                });
            }
        }
        cells
    }
}

/// Cuts the degrees from `-limit` to `limit` into `2^BITS` equal slices, and returns the number of
/// the slice that holds `degrees`.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the number is in range, and the cast is meant to round it down"
)]
fn finest_slice(degrees: f64, limit: f64) -> u64 {
    let slices = f64::from(1 << BITS);
    let fraction = (degrees + limit) / (2.0 * limit);
    // A value at or beyond a limit goes in the first or the last slice.
    (fraction * slices).clamp(0.0, slices - 1.0) as u64
}

/// How far, in metres, a search of nine cells is sure to reach. Every point within this distance of
/// `at` lies in the same cell as `at`, or in a neighbouring cell.
///
/// The reach is a cell's height or its width, whichever is less. Both are worked out as angles at
/// the centre of the Earth, and an angle in radians times the radius is a distance.
pub fn reach(at: Point, bits: u32) -> f64 {
    // The grid has this many cells along each side.
    let side = f64::from(1 << bits);
    let height = (2.0 * MAX_LATITUDE / side).to_radians();

    // Lines of longitude draw together towards the poles, so a cell is narrower there. The formula
    // gives the shortest distance from `at` to the line of longitude that is one cell to the east.
    // It only works for a cell up to 90 degrees wide, so a wider cell counts as 90 degrees.
    let width_at_equator = (360.0 / side).min(90.0).to_radians();
    let narrowing = at.latitude().to_radians().cos();
    let width = (width_at_equator.sin() * narrowing).asin();

    // Taking off a millimetre allows for rounding errors.
    height.min(width) * EARTH_RADIUS_METRES - 0.001
}
