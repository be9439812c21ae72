package outbox.request;

import java.util.Locale;
import java.util.Optional;

/** The type that a file's name suggests. The table is fixed, so that every machine gives the same answer. */
public final class MediaTypes {
    private MediaTypes() {}

    /** The name may have folders before it. Empty if its ending is not known. */
    public static Optional<String> ofName(String name) {
        int dot = name.lastIndexOf('.');
        if (dot <= name.lastIndexOf('/') + 1) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (name.substring(dot + 1).toLowerCase(Locale.ROOT)) {
                    case "avif" -> "image/avif";
                    case "bmp" -> "image/bmp";
                    case "gif" -> "image/gif";
                    case "heic" -> "image/heic";
                    case "jpg", "jpeg" -> "image/jpeg";
                    case "png" -> "image/png";
                    case "svg" -> "image/svg+xml";
                    case "tif", "tiff" -> "image/tiff";
                    case "webp" -> "image/webp";
                    case "avi" -> "video/x-msvideo";
                    case "mkv" -> "video/x-matroska";
                    case "mov" -> "video/quicktime";
                    case "mp4", "m4v" -> "video/mp4";
                    case "mpg", "mpeg" -> "video/mpeg";
                    case "ts" -> "video/mp2t";
                    case "webm" -> "video/webm";
                    case "m3u8" -> "application/vnd.apple.mpegurl";
                    case "aac" -> "audio/aac";
                    case "flac" -> "audio/flac";
                    case "m4a" -> "audio/mp4";
                    case "mp3" -> "audio/mpeg";
                    case "ogg", "opus" -> "audio/ogg";
                    case "wav" -> "audio/wav";
                    case "css" -> "text/css";
                    case "csv" -> "text/csv";
                    case "htm", "html" -> "text/html";
                    case "js", "mjs" -> "text/javascript";
                    case "md" -> "text/markdown";
                    case "tsv" -> "text/tab-separated-values";
                    case "txt", "log" -> "text/plain";
                    case "json" -> Header.JSON;
                    case "jsonl", "ndjson" -> "application/x-ndjson";
                    case "geojson" -> "application/geo+json";
                    case "gpx" -> "application/gpx+xml";
                    case "pdf" -> "application/pdf";
                    case "xml" -> "application/xml";
                    case "yaml", "yml" -> "application/yaml";
                    case "bz2" -> "application/x-bzip2";
                    case "gz", "tgz" -> "application/gzip";
                    case "tar" -> "application/x-tar";
                    case "xz" -> "application/x-xz";
                    case "zip" -> "application/zip";
                    case "zst" -> "application/zstd";
                    default -> null;
                });
    }
}
