package io.gangway.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Collects what the store logs, from its construction to its close. */
public final class Logged extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("io.gangway");
    private final List<LogRecord> records = new CopyOnWriteArrayList<>();

    private final Level levelBefore = logger.getLevel();

    public Logged() {
        // A test that is otherwise quiet must still be heard here.
        logger.setLevel(levelBefore == Level.OFF ? Level.INFO : levelBefore);
        logger.addHandler(this);
    }

    /** Returns the lines of one level that hold some text. */
    public List<String> lines(Level level, String text) {
        return records.stream()
                .filter(record -> record.getLevel().equals(level))
                .map(new SimpleFormatter()::formatMessage)
                .filter(line -> line.contains(text))
                .toList();
    }

    @Override
    public void publish(LogRecord record) {
        records.add(record);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setLevel(levelBefore);
    }
}
