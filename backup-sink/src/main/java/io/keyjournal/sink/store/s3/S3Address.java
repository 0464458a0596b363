package io.keyjournal.sink.store.s3;

import io.keyjournal.core.operation.BadInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a bucket: {@code s3://bucket/prefix?endpoint=URL&region=NAME}.
 *
 * @param prefix empty, or ending in a slash
 * @param endpoint empty for what the AWS SDK finds in its usual settings, as is {@code region}
 */
public record S3Address(
    String bucket, String prefix, Optional<URI> endpoint, Optional<String> region) {
  private static final Pattern FORM =
      Pattern.compile("(?i:s3)://([\\w.-]{3,255})(?:/([^?@\\p{Cntrl}]{0,700}))?(?:\\?(.*))?");
  private static final Pattern ENDPOINT =
      Pattern.compile(
          "endpoint=(https?://(?:[\\w.-]+|\\[[\\p{XDigit}:]+])(?::\\d{1,5})?[\\w/.-]*)");
  private static final Pattern REGION = Pattern.compile("region=([\\w-]{1,64})");

  /** The messages never quote the text, since people put secret keys in such URLs. */
  public static S3Address parse(String text) {
    Matcher address = FORM.matcher(text);
    if (!address.matches()) {
      throw new BadInputException(
          "an S3 store is s3://BUCKET/PREFIX, with its credentials in the usual AWS settings");
    }
    Optional<URI> endpoint = Optional.empty();
    Optional<String> region = Optional.empty();
    for (String pair : address.group(3) == null ? new String[0] : address.group(3).split("&", 0)) {
      Matcher parameter = ENDPOINT.matcher(pair);
      if (parameter.matches()) {
        endpoint = Optional.of(endpoint(parameter.group(1)));
      } else if (parameter.usePattern(REGION).matches()) {
        region = Optional.of(parameter.group(1));
      } else {
        throw wrongParameter();
      }
    }
    String path = address.group(2) == null ? "" : address.group(2);
    String prefix = (path + "/").replaceAll("/+", "/").replaceFirst("^/", "");
    return new S3Address(address.group(1), prefix, endpoint, region);
  }

  private static URI endpoint(String text) {
    try {
      return new URI(text);
    } catch (URISyntaxException e) {
      throw wrongParameter();
    }
  }

  private static BadInputException wrongParameter() {
    return new BadInputException(
        "an S3 store takes only the parameters endpoint=http(s)://HOST:PORT and region=NAME");
  }

  @Override
  public String toString() {
    return ("s3://" + bucket + "/" + prefix).replaceFirst("/$", "");
  }
}
