//! 64-bit ids that sort by time.
//!
//! ```
//! use snowflake::{Layout, Parts};
//!
//! let parts = Parts { timestamp_ms: 1_717_243_200_000, node: 7, sequence: 0 };
//! let id = Layout::ECHOMQ.compose(parts)?;
//! assert_eq!(id.to_string(), "55264149504028672");
//! assert_eq!(id.to_base62().as_str(), "0456qLH4via");
//! assert_eq!(Layout::ECHOMQ.decode(id)?, parts);
//! # Ok::<(), snowflake::RangeError>(())
//! ```

mod base62;
mod bits;
mod custom;
mod id;
mod layout;
mod parse;
mod range;
mod time;

pub use base62::Base62;
pub use bits::{Field, Parts};
pub use custom::LayoutError;
pub use id::Snowflake;
pub use layout::Layout;
pub use parse::ParseIdError;
pub use range::RangeError;
pub use time::{ParseTimeError, Utc, parse_time};
