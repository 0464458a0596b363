<?php
// The pages that WebSite describes, on whichever session handler is configured.

function useCache(string $name): bool {
  $address = parse_url(ini_get('session.save_path'));
  $large = random_bytes(100_000);
  if (ini_get('session.save_handler') === 'memcached') {
    $cache = new Memcached();
    $cache->addServer($address['host'], $address['port']);
    $getAll = $cache->getMulti(...);
  } else {
    $cache = new Memcache();
    $cache->addServer($address['host'], $address['port']);
    $getAll = $cache->get(...);
  }
  return $cache->set("$name:kept", [$large])
    && !$cache->add("$name:kept", 'other')
    && $cache->set("$name:gone", 1)
    && $cache->increment("$name:gone", 2) === 3
    && $cache->delete("$name:gone")
    && $getAll(["$name:kept", "$name:gone"]) === ["$name:kept" => [$large]];
}

$page = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
if ($page === '/cache') {
  exit(useCache($_GET['name']) ? 'right' : 'wrong');
}

ob_start();
if ($start = getenv('SESSION_START')) {
  require $start;
} elseif (!session_start()) {
  http_response_code(503);
  exit;
}

if ($page === '/login') {
  $_SESSION = ['user' => $_GET['name'], 'visits' => 0];
} elseif ($page === '/visit' && isset($_SESSION['user'])) {
  $_SESSION['visits']++;
}
$reply = isset($_SESSION['user']) ? "$_SESSION[user] $_SESSION[visits]" : '-';

// PHP tells of a failed write by a warning alone.
error_clear_last();
$page === '/logout' ? session_destroy() : session_write_close();
ob_end_clean();
http_response_code(error_get_last() ? 503 : 200);
echo $reply;
