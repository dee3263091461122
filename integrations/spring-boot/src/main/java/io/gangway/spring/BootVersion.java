package io.gangway.spring;

import java.lang.System.Logger.Level;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says at start-up if the starter does not support the application's Spring Boot. */
final class BootVersion {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4}).*");

    private BootVersion() {}

    /** Before 3.4, Spring takes a bean that is no default candidate for a second transaction manager. */
    static void check(String version) {
        Matcher numbers = NUMBERS.matcher(version);
        int release = numbers.matches()
                ? 10_000 * Integer.parseInt(numbers.group(1)) + Integer.parseInt(numbers.group(2))
                : Integer.MAX_VALUE;
        String problem = "Gangway's starter needs Spring Boot 3.5 or later, and this application has " + version;
        if (release < 30_004) {
            throw new IllegalStateException(problem + ". Upgrade it, or use gangway-engine without the starter");
        }
        if (release < 30_005) {
            System.getLogger(BootVersion.class.getName()).log(Level.WARNING, problem + ", on which it is not tested");
        }
    }
}
