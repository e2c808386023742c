//! Reading a stream on a thread of its own, so that unpacking a file and parsing it overlap.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};

const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 16;

/// The thread ends with the stream, or soon after this is dropped.
pub struct ReadAhead {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    pub fn new(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        let send_all = move || {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                let read = (&mut input)
                    .take(CHUNK_BYTES as u64)
                    .read_to_end(&mut chunk);
                // What came before an error counts too.
                let is_wanted = sender.send(Ok(chunk)).is_ok();
                match read {
                    Ok(CHUNK_BYTES) if is_wanted => {}
                    Ok(_) => return,
                    Err(error) => return drop(sender.send(Err(error))),
                }
            }
        };
        std::thread::Builder::new().spawn(send_all)?;
        Ok(Self {
            chunks,
            current: Cursor::default(),
        })
    }
}

impl Read for ReadAhead {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else {
                return Ok(0);
            };
            self.current = Cursor::new(chunk?);
        }
        self.current.read(out)
    }
}
