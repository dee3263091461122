package io.gangway.cli.text;

import io.gangway.engine.admin.Admin;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** Moments as people type them. */
public final class Times {
    /** Says what {@link #instant} takes, for a command's help. */
    public static final String HELP =
            "A TIME is such as 2030-01-31T14:30:00Z, or '2030-01-31 14:30' in this machine's zone, or 90m for"
                    + " so long ago.";

    private static final String PART = "(\\d{1,6}) ?([DHMS]) ?";
    private static final Pattern AGO = Pattern.compile("(?:" + PART + "){1,4}(?:AGO)?");
    private static final Pattern PARTS = Pattern.compile(PART);
    private static final Pattern DATED = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[Tt ] *(\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?) *([A-Za-z+-].*)?)?");

    private Times() {}

    /** Reads a moment in this machine's zone, as of now. */
    public static Instant instant(String text) {
        return instant(text, ZonedDateTime.now(ZoneId.systemDefault()));
    }

    static Instant instant(String text, ZonedDateTime now) {
        String typed = text.strip();
        String capitals = typed.toUpperCase(Locale.ROOT);
        if (AGO.matcher(capitals).matches()) {
            return now.toInstant()
                    .minus(PARTS.matcher(capitals)
                            .results()
                            .map(Times::duration)
                            .reduce(Duration.ZERO, Duration::plus));
        }
        Matcher dated = DATED.matcher(typed);
        if (!dated.matches()) {
            throw new TypeConversionException(
                    Admin.quote(text) + " is not a time such as 2030-01-31T14:30:00Z, '2030-01-31 14:30' or 90m");
        }
        try {
            String time = Objects.requireNonNullElse(dated.group(2), "00:00").replace(',', '.');
            LocalDateTime local =
                    LocalDate.parse(dated.group(1)).atTime(LocalTime.parse(time.indexOf(':') == 1 ? "0" + time : time));
            return in(dated.group(3) == null ? now.getZone() : zone(dated.group(3)), local);
        } catch (DateTimeException e) {
            throw new TypeConversionException(Admin.quote(text) + " is not a time: " + e.getMessage());
        }
    }

    private static Duration duration(MatchResult part) {
        return Duration.parse((part.group(2).equals("D") ? "P" : "PT") + part.group(1) + part.group(2));
    }

    private static ZoneId zone(String name) {
        return ZoneId.of(name.contains("/") ? name : name.toUpperCase(Locale.ROOT));
    }

    /** Refuses a local time that a change of the clocks makes unclear, since a guess could be an hour off. */
    private static Instant in(ZoneId zone, LocalDateTime local) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new DateTimeException("the clocks in " + zone + " were changed then; add an offset such as +01:00");
        }
        return local.toInstant(offsets.get(0));
    }

    /** Tells the user which instant an option was taken for, if it was given. */
    public static void confirm(Terminal terminal, String option, @Nullable Instant instant) {
        if (instant != null) {
            terminal.warn(option + " is " + instant);
        }
    }
}
