//! Several databases as one trace, named by an `index.yaml`.

use std::fs;
use std::path::{Path, PathBuf};

use yaml_rust2::{Yaml, YamlLoader};

use crate::read::error::ReadError;

pub const INDEX_FILE: &str = "index.yaml";

/// The files that an index names, as canonical paths. One that is missing must not keep the others
/// from opening.
pub fn databases_of_index(index: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let refused = |cause: String| ReadError::BadPackage {
        path: index.into(),
        cause,
    };
    let bytes = fs::read(index).map_err(|cause| ReadError::of_path(index, cause))?;
    let documents = YamlLoader::load_from_str(&encoding_rs::UTF_8.decode(&bytes).0);
    let documents = documents.map_err(|cause| refused(cause.to_string()))?;
    let patterns: Vec<&str> = match documents
        .first()
        .map(|root| &root["rocprofiler-sdk"]["rocpd"]["files"])
    {
        Some(Yaml::Array(files)) => files.iter().filter_map(Yaml::as_str).collect(),
        one => one.and_then(Yaml::as_str).into_iter().collect(),
    };
    let folder = index.parent().unwrap_or(index);
    let mut files = Vec::new();
    for pattern in patterns {
        let literal = folder.join(pattern);
        let escaped = glob::Pattern::escape(&folder.to_string_lossy());
        let matches = glob::glob(&Path::new(&escaped).join(pattern).to_string_lossy())
            .into_iter()
            .flatten()
            .flatten();
        let matches: Vec<PathBuf> = matches.filter(|_| !literal.exists()).collect();
        for path in if matches.is_empty() {
            vec![literal]
        } else {
            matches
        } {
            let file = path.canonicalize().unwrap_or(path);
            files.extend((!files.contains(&file)).then_some(file));
        }
    }
    if files.is_empty() {
        return Err(refused(
            "it lists no files under rocprofiler-sdk, rocpd".to_owned(),
        ));
    }
    if !files.iter().any(|file| file.exists()) {
        return Err(refused(format!("{} does not exist", files[0].display())));
    }
    Ok(files)
}
