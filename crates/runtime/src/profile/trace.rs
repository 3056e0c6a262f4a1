//! A trace in the Trace Event format. The file is whole after each span, since a process that ends
//! by `_exit` or a signal gets no chance to finish it.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde_json::json;

use super::COMPILER;
use super::files::Run;
use crate::os::check_file_size;

/// Past this many, commands still count in the table but are left out of the trace.
const SPANS: u64 = 1 << 20;
const TAIL: &str = "\n]}\n";

pub struct Trace {
    path: PathBuf,
    file: io::Result<File>,
    /// Where the tail is. A pipe gets its tail only at the end.
    end: Option<u64>,
    process: u32,
    spans: u64,
    /// When the last span of each of a queue's tracks ended.
    tracks: BTreeMap<u64, Vec<u64>>,
}

impl Trace {
    pub fn begin(run: &Run) -> Self {
        let (path, mut file) = run.claim();
        Self {
            path,
            end: file.as_mut().ok().and_then(|it| it.stream_position().ok()),
            file,
            process: std::process::id(),
            spans: 0,
            tracks: BTreeMap::new(),
        }
    }

    /// Spans on a track may not cross, so a queue has as many tracks as it runs commands at once.
    pub fn add(&mut self, queue: u64, name: &str, nanos: Range<u64>) {
        self.spans += 1;
        if self.spans > SPANS {
            return;
        }
        let mut text = String::from(if self.spans > 1 { ",\n" } else { "\n" });
        let (ends, pid) = (self.tracks.entry(queue).or_default(), self.process);
        let free = ends.iter().position(|&end| end <= nanos.start);
        let track = free.unwrap_or(ends.len());
        // Viewers keep 32 bits of it.
        let tid = queue + ((track as u64) << 20);
        if free.is_none() {
            ends.push(0);
            let mut title = match queue {
                COMPILER => "compiler".to_owned(),
                _ => format!("queue {queue}"),
            };
            if track > 0 {
                title += &format!(" ({})", track + 1);
            }
            let event = json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": title}});
            let _ = writeln!(text, "{event},");
        }
        ends[track] = nanos.end;
        // In integers, as the host may trap on an inexact result.
        let [start, duration] = [nanos.start, nanos.end - nanos.start]
            .map(|nanos| format!("{}.{:03}", nanos / 1000, nanos % 1000));
        let name = json!(name);
        let _ = write!(
            text,
            r#"{{"ph":"X","name":{name},"pid":{pid},"tid":{tid},"ts":{start},"dur":{duration}}}"#
        );
        self.write(text);
    }

    fn write(&mut self, text: String) {
        let Ok(file) = &mut self.file else { return };
        let written = match &mut self.end {
            Some(end) => {
                let at = std::mem::replace(end, *end + text.len() as u64);
                check_file_size(*end as usize + TAIL.len())
                    .and_then(|()| file.write_all_at((text + TAIL).as_bytes(), at))
            }
            None => file.write_all(text.as_bytes()),
        };
        if let Err(cause) = written {
            self.file = Err(cause);
        }
    }

    /// Gives what to tell the user.
    pub fn finish(mut self) -> String {
        if self.end.is_none() {
            self.write(TAIL.into());
        }
        let shown = self.path.display();
        match (self.file, self.spans.saturating_sub(SPANS)) {
            (Ok(_), 0) => format!("the trace is in {shown}"),
            (Ok(_), more) => format!("the trace is in {shown}, less the last {more} spans"),
            (Err(cause), _) => format!("cannot write the trace to {shown}: {cause}"),
        }
    }
}
