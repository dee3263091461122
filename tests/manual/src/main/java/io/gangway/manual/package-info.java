/** Tests that run the Java of the README and the manual. */
package io.gangway.manual;
