/** Spring Boot's auto-configuration of a store. Applications inject a {@code Store} and a {@code WriteAccess}. */
@NullMarked
package io.gangway.spring;

import org.jspecify.annotations.NullMarked;
