//! A setting as a server takes it, and the memory that it needs there.

use real_stream::server_memory::{CONSUMER_BYTES, Cost, GROUP_BYTES};

use crate::Need;
use crate::exact::EvenDay;

/// The prediction of an entry's bytes is tested to within this factor.
const TOLERANCE: f64 = 1.05;

/// The newest node has room for a full one, and `~` leaves up to one node more than it must.
const SPARE_NODES_BYTES: f64 = 2.0 * 4_096.0;

/// The commands that apply each limit to the stream `mystream`, as typed into `redis-cli`.
///
/// The first takes the place of a plain `XADD`. The second is to be run every minute: it asks the
/// server for the time, because the server's clock made the ids.
///
/// ```
/// let limits = stream_plan::Need { length: 50_000, duration: "1h".parse()? };
/// let [length, duration] = stream_plan::commands(limits);
/// assert_eq!(length, "XADD mystream MAXLEN ~ 50000 * field value");
/// assert!(duration.contains("'MINID'") && duration.contains("-3600"));
/// # Ok::<(), daily_stream::ParseError>(())
/// ```
pub fn commands(limits: Need) -> [String; 2] {
    let seconds = u64::from(limits.duration.minutes()) * 60;
    let oldest = format!("(redis.call('TIME')[1]-{seconds})..'000'");
    [
        format!("XADD mystream MAXLEN ~ {} * field value", limits.length),
        format!("EVAL \"return redis.call('XTRIM',KEYS[1],'MINID',{oldest})\" 1 mystream"),
    ]
}

/// The bytes of server memory to set aside for the stream and its groups, under each limit.
///
/// ```
/// use stream_plan::{Goal, Plan};
///
/// let plan = Plan::new(&daily_stream::Scenario::default(), Goal::default());
/// let provision = plan.sizing.unwrap().provision;
/// assert!(provision.length < provision.duration);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Provision {
    /// Under the length.
    pub length: u128,
    /// Under the duration, at the busiest time of a busy day.
    pub duration: u128,
}

impl Provision {
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the bytes are positive, and rounded up first"
    )]
    pub(crate) fn new(limits: Need, day: &EvenDay, cost: &Cost, groups: usize) -> Self {
        let groups = groups as f64 * (GROUP_BYTES.end() + CONSUMER_BYTES) as f64;
        let bytes = |entries: f64| {
            (entries * cost.entry * TOLERANCE + SPARE_NODES_BYTES + groups).ceil() as u128
        };
        // One minute more arrives between trims. A Poisson count's deviation is its square root.
        let usual = day.busiest(limits.duration.minutes() + 1) as f64;
        Self {
            length: bytes(limits.length as f64),
            duration: bytes(usual + 5.0 * usual.sqrt()),
        }
    }
}
