package io.gangway.cli.text;

import io.gangway.engine.admin.Admin;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Sizes and durations as people write them. */
public final class Units {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,9})?) ?(ms|s|m|h|)");
    private static final Pattern SIZE = Pattern.compile("(\\d{1,6}) ?([KMG])(?:I?B)?|(\\d{1,18})");
    private static final String PREFIXES = "KMGT";

    /** Reads a size in bytes, or in binary units as in {@code 64M}. */
    public static final class Size implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
            if (!size.matches()) {
                throw new TypeConversionException(Admin.quote(text) + " is not a size such as 512K, 64M or 2G");
            }
            return size.group(1) == null
                    ? Long.parseLong(text)
                    : Long.parseLong(size.group(1)) << (10 * (1 + PREFIXES.indexOf(size.group(2))));
        }
    }

    private Units() {}

    /** Reads a positive duration, in seconds unless it has a unit. */
    public static Duration duration(String text) {
        Matcher duration = DURATION.matcher(text);
        if (!duration.matches() || Double.parseDouble(duration.group(1)) == 0) {
            throw new TypeConversionException(Admin.quote(text) + " is not a duration such as 500ms, 10s or 2m");
        }
        double unitNanos = switch (duration.group(2)) {
            case "ms" -> 1e6;
            case "m" -> 60e9;
            case "h" -> 3600e9;
            default -> 1e9;
        };
        return Duration.ofNanos((long) Math.ceil(Double.parseDouble(duration.group(1)) * unitNanos));
    }

    static String bytes(long bytes) {
        int power = Math.min(PREFIXES.length(), (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), PREFIXES.charAt(power - 1));
    }

    /** Returns a quotient to three places, or 0 if there is nothing to divide by. */
    public static double ratio(Number dividend, Number divisor) {
        double quotient = dividend.doubleValue() / divisor.doubleValue();
        return Double.isFinite(quotient) ? Math.round(quotient * 1000) / 1000.0 : 0;
    }
}
