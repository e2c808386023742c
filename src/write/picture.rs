//! A drawn frame, and its PNG.

use std::io;

use super::{FileKind, Output};

pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Row by row from the top.
    pub rgba: Vec<[u8; 4]>,
}

impl Picture {
    pub fn save_png(&self, output: &Output) -> io::Result<()> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let rgb: Vec<u8> = self
            .rgba
            .iter()
            .flat_map(|&[red, green, blue, _]| [red, green, blue])
            .collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        writer.finish()?;
        output.write_bytes(FileKind::Picture, &bytes)
    }
}
