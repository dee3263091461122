package io.gangway.wal.core;

/**
 * A part of a record, which lies at the start of its reader's array.
 *
 * @param offset where the part lies in the record. A record may begin again at 0, if a crash cut the first attempt
 *     short
 */
public record Piece(int recordBytes, int offset, int length) {
    public boolean endsRecord() {
        return offset + length == recordBytes;
    }
}
