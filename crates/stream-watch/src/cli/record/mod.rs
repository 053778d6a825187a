//! `record`: keeps each stream's recording in a folder, beside the scenario that it gives.

mod files;
mod folder;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::Args;

use super::session::{Session, repeat, tell};
use super::shared_options::{Schedule, Target, interval, time};
use crate::server::is_gone;
use crate::time::{MINUTE, in_words};
use crate::{CheckOptions, Name, Status, Watcher};
use files::Files;
use folder::Folder;

/// The time between saves is at least this multiple of the time that a save takes.
const REST_FACTOR: u32 = 20;

#[derive(Debug, Args)]
pub struct Record {
    #[command(flatten)]
    target: Target,

    /// Where to write; a recording that is there already is carried on
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,

    /// Keep watching for so long, such as 14d [default: read the ids held now, and stop]
    #[arg(long = "for", value_name = "TIME", value_parser = time)]
    until: Option<Duration>,

    /// How often to look
    #[arg(long, value_name = "TIME", value_parser = interval, default_value = "1s", requires = "until")]
    every: Duration,
}

/// The recordings of one run.
struct Recorder {
    folder: Folder,
    /// The server and database, as a recording names them.
    server: String,
    streams: BTreeMap<Name, Files>,
    began: Instant,
    next_save: Instant,
}

pub fn run(args: &Record, worst: &mut Status) -> anyhow::Result<()> {
    let mut session = Session::new(&args.target, CheckOptions::default())?;
    if args.until.is_none() {
        // Only a group's rate depends on its backlog, and a single look cannot measure a rate.
        session.watcher.skip_counting();
    }
    let mut recorder = Recorder {
        folder: Folder::open(&args.out)?,
        server: match session.address.database() {
            0 => session.address.to_string(),
            database => format!("{}/{database}", session.address),
        },
        streams: BTreeMap::new(),
        began: Instant::now(),
        next_save: Instant::now(),
    };
    // Without `--for`, there is only one look.
    let schedule = Schedule {
        every: args.until.map(|_| args.every),
        until: args.until,
    };

    repeat(schedule, worst, &mut session, |session, _| {
        let is_first_look = recorder.streams.is_empty();
        recorder.look(session)?;
        if is_first_look && let Some(time) = args.until {
            tell(format_args!(
                "recording in `{}` for {}; it is saved as it goes",
                args.out.display(),
                in_words(time)
            ));
        }
        Ok(())
    })?;

    // The first look is always saved, but later ones may not have been.
    if args.until.is_some() {
        recorder.save()?;
    }
    for files in recorder.streams.values() {
        files.write_summary(&mut io::stdout())?;
    }
    Ok(())
}

impl Recorder {
    /// Adds what is new in each stream to its recording, and saves if that is due.
    fn look(&mut self, session: &mut Session) -> anyhow::Result<()> {
        let report = session.run(Watcher::check)?;
        for stream in report.streams.iter().filter(|stream| !stream.gone) {
            let files = match self.streams.entry(stream.key.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(Files::open(&mut self.folder, &stream.key, &self.server)?)
                }
            };
            let recording = &mut files.state.recording;
            let updated = session.run(|_, server| recording.update(server, stream, report.at));
            if let Err(error) = updated
                && !is_gone(&error)
            {
                return Err(error.into());
            }
        }
        if Instant::now() >= self.next_save {
            self.save()?;
        }
        ensure!(report.errors.is_empty(), report.errors.join("; "));
        ensure!(!self.streams.is_empty(), "the server has no streams");
        Ok(())
    }

    /// Saves every recording, and decides when to do so again.
    fn save(&mut self) -> anyhow::Result<()> {
        let start = Instant::now();
        for files in self.streams.values() {
            files.save()?;
        }
        // To spare the disk, saves grow rarer as the run goes on: the interval is a twentieth of
        // the time so far, up to a minute. A slow save lengthens it to twenty times the save's
        // duration.
        let interval = MINUTE.min(self.began.elapsed() / REST_FACTOR);
        self.next_save = start + interval.max(start.elapsed() * REST_FACTOR);
        Ok(())
    }
}
