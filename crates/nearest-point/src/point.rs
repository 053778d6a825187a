//! A place on the Earth.

use std::str::FromStr;

/// The radius that Redis and Valkey use, so that their distances and ours can be compared.
pub const EARTH_RADIUS_METRES: f64 = 6_372_797.560_856;

/// A latitude and a longitude in degrees, both in range.
///
/// ```
/// use nearest_point::Point;
///
/// let london: Point = "51.5072° N, 0.1276° W".parse()?;
/// assert_eq!(london, Point::new(51.5072, -0.1276)?);
/// assert_eq!(london.metres_to("51.5172,-0.1276".parse()?).round(), 1112.0);
/// assert!(Point::new(91.0, 0.0).is_err());
/// # Ok::<(), nearest_point::PointError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Point {
    latitude: f64,
    longitude: f64,
}

/// Why some numbers or text are not a [`Point`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PointError {
    /// The latitude is beyond a pole.
    #[error("the latitude {0} is not from -90 to 90; does the longitude come first?")]
    Latitude(f64),
    /// The longitude is beyond the date line.
    #[error("the longitude {0} is not from -180 to 180")]
    Longitude(f64),
    /// A coordinate cannot be read. The fields are its name, such as "latitude", and its text.
    #[error("the {0} `{1:.40}` is not a number of degrees, such as 51.5072")]
    NotDegrees(&'static str, String),
    /// The text does not have two parts.
    #[error("give a latitude and a longitude with a comma between them, such as 51.5072,-0.1276")]
    NotTwoParts,
}

impl Point {
    /// A point from its degrees north and its degrees east.
    ///
    /// # Errors
    ///
    /// If a coordinate is out of range, or is NaN.
    pub fn new(latitude: f64, longitude: f64) -> Result<Self, PointError> {
        if !(-90.0..=90.0).contains(&latitude) {
            return Err(PointError::Latitude(latitude));
        }
        if !(-180.0..=180.0).contains(&longitude) {
            return Err(PointError::Longitude(longitude));
        }
        Ok(Self {
            latitude,
            longitude,
        })
    }

    /// Reads coordinates as maps and spreadsheets write them: `-0.13`, `-0,13` or `0.13° W`.
    ///
    /// # Errors
    ///
    /// If a coordinate is not a number, or is out of range.
    pub fn from_texts(latitude: &str, longitude: &str) -> Result<Self, PointError> {
        let not_degrees = |name, text: &str| PointError::NotDegrees(name, text.trim().to_owned());
        let north =
            parse_degrees(latitude, 'N', 'S').ok_or_else(|| not_degrees("latitude", latitude))?;
        let east = parse_degrees(longitude, 'E', 'W')
            .ok_or_else(|| not_degrees("longitude", longitude))?;
        Self::new(north, east)
    }

    /// Degrees north of the equator.
    pub fn latitude(self) -> f64 {
        self.latitude
    }

    /// Degrees east of Greenwich.
    pub fn longitude(self) -> f64 {
        self.longitude
    }

    /// The shortest distance over the surface of a sphere, by the haversine formula.
    pub fn metres_to(self, other: Self) -> f64 {
        // The formula starts from the sine of half the difference in each coordinate.
        let north = ((other.latitude - self.latitude).to_radians() / 2.0).sin();
        let east = ((other.longitude - self.longitude).to_radians() / 2.0).sin();
        // A degree of longitude is shorter towards the poles.
        let narrowing = self.latitude.to_radians().cos() * other.latitude.to_radians().cos();
        // This is half the straight line between the points, through a sphere of radius 1.
        let half_chord = (north * north + narrowing * east * east).sqrt();
        // `asin` turns `half_chord` into half the angle between the points, and the whole angle
        // times the radius is the distance. Rounding can take `half_chord` just above 1, where
        // `asin` would give NaN, so we limit it to 1.
        2.0 * EARTH_RADIUS_METRES * half_chord.min(1.0).asin()
    }
}

/// Reads one coordinate. It may end in a letter for its `positive` or its `negative` direction.
fn parse_degrees(text: &str, positive: char, negative: char) -> Option<f64> {
    // This shortcut is for speed: nearly every coordinate in a file is a plain number.
    if let Ok(degrees) = text.parse::<f64>() {
        // Rust also reads `NaN` and `inf` as numbers.
        return degrees.is_finite().then_some(degrees);
    }
    // A coordinate has no thousands, so a comma in it can only be a decimal comma. We also replace
    // the typographic minus sign that web pages use with the ASCII one.
    let text = text
        .trim()
        .to_uppercase()
        .replace(',', ".")
        .replace('−', "-");
    // `33.9° S` becomes `-33.9°`. `-33.9° S` gets two signs, and so is refused.
    let signed = match text.strip_suffix(negative) {
        Some(number) => format!("-{number}"),
        None => text.strip_suffix(positive).unwrap_or(&text).to_owned(),
    };
    signed.trim_end_matches(['°', ' ']).parse().ok()
}

impl FromStr for Point {
    type Err = PointError;

    /// Reads a latitude and a longitude, such as `51.5,-0.13` or `51,5; -0,13`.
    fn from_str(text: &str) -> Result<Self, PointError> {
        // The first separator that gives two parts wins. A bare comma comes late in the list,
        // because it may be a decimal comma.
        for separator in [";", ", ", ",", " "] {
            let parts: Vec<&str> = text
                .split(separator)
                .filter(|part| !part.trim().is_empty())
                .collect();
            if let [latitude, longitude] = parts[..] {
                return Self::from_texts(latitude, longitude);
            }
        }
        Err(PointError::NotTwoParts)
    }
}
