/** A key-value service over HTTP, on Netty. */
@NullMarked
package io.gangway.examples.http;

import org.jspecify.annotations.NullMarked;
