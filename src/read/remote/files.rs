//! The files of a trace as one stream, from a host that has nothing but a POSIX shell and `tar`.

use std::io::{self, BufRead, Read};

use super::address::Address;
use super::link::{Ending, Link, Retries, quoted};
use crate::read::error::ReadError;
use crate::trace::{Progress, Stage};

const LONGEST_HEADING_BYTES: u64 = 256;

/// It prints a line with a checksum of the files' sizes and times, and one with their KiB. A single
/// file follows as it is, and a folder or a database with its log as an archive, from byte `$from`.
const SCRIPT: &str = r#"
[ -e "$path" ] || { echo 'it does not exist' >&2; exit 1; }
set --
if [ -d "$path" ]; then
    cd "$path" && set -- . || exit
else
    cd "${path%/*}/" || exit
    path=./${path##*/}
    for log in "$path-wal" "$path-journal"; do
        if [ -s "$log" ]; then set -- "$path" "$log"; fi
    done
fi
ls -lLR "${@:-$path}" 2>/dev/null | cksum
du -skL "${1:-$path}" 2>/dev/null | { read -r size _; echo "$size"; }
[ $# -gt 0 ] || exec tail -c "+$from" "$path"
# A pipe has the status of its last command, so that of tar takes a way round.
exec 4>&1
exit "$({ { tar -chf - "$@"; echo $? >&3; } | tail -c "+$from" >&4; } 3>&1)"
"#;

/// After a broken link it goes on where it stopped.
pub struct FileStream<'a> {
    address: &'a Address,
    progress: &'a Progress,
    link: Option<Link>,
    retries: Retries,
    /// The checksum of the files' sizes and times.
    listing: Option<String>,
    bytes: u64,
    has_ended: bool,
}

impl<'a> FileStream<'a> {
    pub fn new(address: &'a Address, progress: &'a Progress) -> Self {
        Self {
            address,
            progress,
            link: None,
            retries: Retries::default(),
            listing: None,
            bytes: 0,
            has_ended: false,
        }
    }

    fn connect(&mut self) -> Result<Link, ReadError> {
        let script = format!(
            "path={}; from={}{SCRIPT}",
            quoted(&self.address.path_on_host()),
            self.bytes + 1
        );
        let mut link = Link::open(self.address, &script, true)?;
        let mut heading = (&mut link.output)
            .take(LONGEST_HEADING_BYTES)
            .lines()
            .map_while(Result::ok);
        let Some((listing, size)) = heading.next().zip(heading.next()) else {
            return Ok(link);
        };
        if self.bytes == 0 {
            self.progress.begin(
                Stage::Fetching,
                size.parse::<u64>().unwrap_or(0).saturating_mul(1024),
            );
        } else if self.listing.as_ref() != Some(&listing) {
            return Err(self
                .address
                .failure("its files have changed while they were being fetched"));
        }
        self.listing = Some(listing);
        Ok(link)
    }

    fn next_bytes(&mut self, out: &mut [u8]) -> Result<usize, ReadError> {
        while !self.has_ended && !out.is_empty() {
            let mut link = self.link.take().map_or_else(|| self.connect(), Ok)?;
            if let Ok(length @ 1..) = link.output.read(out) {
                self.link = Some(link);
                self.bytes += length as u64;
                self.retries.note_headway();
                self.progress.advance(length as u64)?;
                return Ok(length);
            }
            let was_up = link.is_up;
            match link.finish() {
                Ending::Status(0, _) => self.has_ended = true,
                Ending::Broken(cause) => {
                    self.retries
                        .wait(was_up, self.address, &cause, self.progress)?
                }
                Ending::Status(_, errors) => {
                    return Err(self.address.failure(format_args!("on its host, {errors}")));
                }
                Ending::LacksWavelens => {
                    return Err(self.address.failure("its host has sent no files"));
                }
            }
        }
        Ok(0)
    }
}

impl Read for FileStream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.next_bytes(out).map_err(io::Error::other)
    }
}
