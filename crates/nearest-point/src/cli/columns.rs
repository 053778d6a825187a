//! Finding the name, the latitude and the longitude among a table's columns.

use heck::ToSnakeCase;
use lesson_io::input::Row;
use lesson_io::list_names;

/// The titles of the columns, where the user gave them.
#[derive(Debug, Default, clap::Args)]
#[group(requires = "points")]
pub struct ColumnOptions {
    /// The title of the column of names, if it is not found
    #[arg(long = "name-column", value_name = "TITLE")]
    name: Option<String>,

    /// The title of the column of latitudes
    #[arg(long = "lat-column", value_name = "TITLE")]
    lat: Option<String>,

    /// The title of the column of longitudes
    #[arg(long = "lon-column", value_name = "TITLE")]
    lon: Option<String>,
}

/// The positions of the three columns in a row.
pub struct Columns {
    pub name: usize,
    pub lat: usize,
    pub lon: usize,
}

impl ColumnOptions {
    /// The header that we look for, to show when there is none.
    pub(super) fn describe_header(&self) -> String {
        format!(
            "a header with `{}`, `{}` and `{}` \
             (give other titles with --name-column, --lat-column and --lon-column)",
            self.name.as_deref().unwrap_or("name"),
            self.lat.as_deref().unwrap_or("lat"),
            self.lon.as_deref().unwrap_or("lon")
        )
    }

    /// Finds the columns in a header. Returns `None` if this row is not a header, and an error if it
    /// is a header in which two columns fit equally well.
    pub(super) fn find_in(&self, row: &Row) -> Option<Result<Columns, String>> {
        let name = candidates(row, self.name.as_deref(), &["name"]);
        let lat = candidates(row, self.lat.as_deref(), &["lat", "latitude"]);
        let lon = candidates(
            row,
            self.lon.as_deref(),
            &["lon", "lng", "long", "longitude"],
        );
        if name.is_empty() || lat.is_empty() || lon.is_empty() {
            return None;
        }
        // A header that was split at the wrong delimiter has two of its titles in one cell.
        let is_name_in_a_coordinate = self.name.is_none() && (name == lat || name == lon);
        if lat == lon || is_name_in_a_coordinate {
            return None;
        }
        Some(Columns::choose(row, &name, &lat, &lon))
    }
}

impl Columns {
    /// Takes the only candidate for each column.
    fn choose(header: &Row, name: &[usize], lat: &[usize], lon: &[usize]) -> Result<Self, String> {
        Ok(Self {
            name: only_candidate(header, name, "--name-column")?,
            lat: only_candidate(header, lat, "--lat-column")?,
            lon: only_candidate(header, lon, "--lon-column")?,
        })
    }
}

/// Finds the columns that may hold one field, such as the latitude.
///
/// If the user gave a title, only that title counts. Otherwise we look for a title that is exactly
/// one of the keywords, such as `lat`. If there is none, we return every column that has a keyword
/// in its title, such as `stop_lat`.
fn candidates(header: &Row, given_title: Option<&str>, keywords: &[&str]) -> Vec<usize> {
    if let Some(title) = given_title {
        return header.position(title).into_iter().collect();
    }
    if let Some(column) = keywords.iter().find_map(|keyword| header.position(keyword)) {
        return vec![column];
    }
    let mut columns = Vec::new();
    for column in 0..header.width() {
        // `Stop Lat` and `stopLat` both become `stop_lat`. We compare whole words, so that the
        // keyword `lat` does not match the title `flat`.
        let title = header.cell(column).to_snake_case();
        if title.split('_').any(|word| keywords.contains(&word)) {
            columns.push(column);
        }
    }
    columns
}

/// Returns the only candidate column. If there are several, the error asks the user to choose one
/// with the command-line `option`.
fn only_candidate(header: &Row, candidates: &[usize], option: &str) -> Result<usize, String> {
    if let [column] = candidates {
        return Ok(*column);
    }
    let titles: Vec<_> = candidates
        .iter()
        .map(|&column| header.cell(column))
        .collect();
    let choices = list_names(titles.iter().map(AsRef::as_ref));
    Err(format!(
        "more than one column fits: choose with {option} among {choices}"
    ))
}
