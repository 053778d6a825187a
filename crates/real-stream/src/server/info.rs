//! What a server says about itself.

use redis::{Connection, InfoDict};

use super::ServerError;

/// One section of the answer to `INFO`.
#[derive(Debug)]
pub(crate) struct Info(pub InfoDict);

pub(crate) fn ask(connection: &mut Connection, section: &str) -> Result<Info, ServerError> {
    Ok(Info(redis::cmd("INFO").arg(section).query(connection)?))
}

impl Info {
    pub fn number(&self, key: &'static str) -> Result<u64, ServerError> {
        self.0.get(key).ok_or(ServerError::NotReported(key))
    }
}
