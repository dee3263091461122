package io.gangway.engine.batch;

/** Bytes passed their checksum, but are nothing that this version writes. The reader says where they came from. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Takes the end of a sentence whose subject is the record or the tree, such as "is not a list of writes". */
    public MalformedException(String predicate) {
        super(predicate);
    }
}
