package io.gangway.cli.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZonedDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class TimesTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2030-01-31T16:00+01:00[Europe/Berlin]");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2030-01-31T13:30:00Z",
                "2030-01-31t13:30z",
                "2030-01-31 13:30:00.000000 UTC",
                "2030-01-31 14:30",
                "2030-01-31T14:30:00",
                " 2030-01-31  14:30:00,0\r",
                "2030-01-31 14:30:00+01",
                "2030-01-31T19:00+05:30",
                "2030-01-31 8:30:00 -0500",
                "2030-01-31 22:30 Asia/Tokyo",
                "90m",
                "1h30m",
                "90 m ago",
                "5400s"
            })
    void theUsualSpellingsOfOneMomentAgree(String text) {
        assertThat(Times.instant(text, NOW)).isEqualTo("2030-01-31T13:30:00Z");
    }

    @Test
    void aDateAloneIsItsStartAndMicrosecondsAreKept() {
        assertThat(Times.instant("2030-01-31", NOW)).isEqualTo("2030-01-30T23:00:00Z");
        assertThat(Times.instant("2d", NOW)).isEqualTo("2030-01-29T15:00:00Z");
        assertThat(Times.instant("2030-01-31T13:30:00.123456Z", NOW).getNano()).isEqualTo(123_456_000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "90",
                "yesterday",
                "31.01.2030",
                "2030-02-30 10:00",
                "2030-01-31 25:00",
                "2030-01-31 2:30 PM",
                "2030-10-27 02:30",
                "2030-03-31 02:30"
            })
    void whatIsUnclearIsRefused(String text) {
        assertThatThrownBy(() -> Times.instant(text, NOW))
                .isInstanceOf(TypeConversionException.class)
                .hasMessageContaining("is not a time");
    }
}
