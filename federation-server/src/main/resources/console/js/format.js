/** @file Numbers, times and Kubernetes quantities, for people. */

const NUMBER = new Intl.NumberFormat('en', {maximumFractionDigits: 2});

/** @type {[string, number][]} */
const SECONDS_IN = [['d', 86_400], ['h', 3_600], ['min', 60], ['s', 1]];

/** @param {number} value */
export function number(value) {
  return NUMBER.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/**
 * As in `a, b and 5 more`.
 *
 * @param {string[]} names
 */
export function some(names) {
  return names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} more` : names.join(', ') || '–';
}

/**
 * As in `5 min ago` or `in 2 h`.
 *
 * @param {string} time
 */
export function fromNow(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = SECONDS_IN.find(([, size]) => Math.abs(seconds) >= Math.max(size, 5));
  if (!unit) {
    return 'just now';
  }
  const span = `${Math.floor(Math.abs(seconds) / unit[1])} ${unit[0]}`;
  return seconds < 0 ? `${span} ago` : `in ${span}`;
}

/**
 * Reads a quantity as the server writes it.
 *
 * @param {string} quantity
 */
export function amount(quantity = '0') {
  const [, digits = '0', prefix, binary] = /^(\d+)([mkKMGTPE])?(i)?$/.exec(quantity) ?? [];
  if (prefix === 'm') {
    return Number(digits) / 1000;
  }
  return Number(digits) * (binary ? 1024 : 1000) ** (prefix ? 'KMGTPE'.indexOf(prefix.toUpperCase()) + 1 : 0);
}

/**
 * @param {string} resource
 * @param {number} value
 */
export function amountText(resource, value) {
  if (value === 0 || !/(memory|storage)$|^hugepages-/.test(resource)) {
    return number(value);
  }
  const power = Math.min(Math.floor(Math.log2(value) / 10), 6);
  return `${number(Number((value / 1024 ** power).toFixed(1)))} ${power ? `${'KMGTPE'[power - 1]}iB` : 'B'}`;
}
