/** A Spring Boot service. */
@NullMarked
package io.gangway.examples.spring;

import org.jspecify.annotations.NullMarked;
