/** Pages of known text, for OCR. */

const ENGLISH =
  `Open recent file|Save a copy as|Print preview|Account settings|Search messages|Create new folder|Invoice 20418|Total due: $1,294.50
Move to archive|Mark as unread|Download report|Upload picture|Shipping address|Payment method|Delivery by Friday|Order history|Add to basket
Sign out|Change password|Privacy policy|Network status|Battery 87%|Check for updates|Keyboard shortcuts|Zoom 125%|Page 3 of 12|Select all rows
Export to CSV|Filter by date|Last edited 14:32|Shared with me|Remove from list|Undo last change|Project timeline|Assign to team|High priority
Weekly summary|Connection lost|Try again later|Volume mixer|Display options|Night light|Storage used|Backup complete|Restore defaults
Language and region|Version 4.2.1|Help centre|Send feedback|Quarterly budget|Customer number|Warehouse B7|Quantity 36|Approve request
Decline|Calendar|Contacts|Notifications|Apply|Cancel`.split(/[|\n]/);

const CHINESE =
  `打开文件|保存副本|打印预览|账户设置|搜索消息|新建文件夹|下载报告|上传图片|收货地址|支付方式|订单历史|加入购物车|退出登录|修改密码|隐私政策
网络状态|检查更新|恢复默认|发送反馈|客户编号|导出 CSV 文件|共 12 页|版本 4.2|连接 WiFi|批准申请|日历|联系人|通知|应用|取消`.split(
    /[|\n]/,
  );

const THEMES = {
  light: { labels: ENGLISH, colours: ["#fff", "#222", "#e8e8e8", "#1a5fb4"] },
  dark: { labels: ENGLISH, colours: ["#1e1e1e", "#d4d4d4", "#3a3a3a", "#8ab4f8"] },
  "mixed Chinese": {
    labels: CHINESE.flatMap((label, i) => [label, ENGLISH[i]]),
    colours: ["#fafafa", "#222", "#e4e9f0", "#1a5fb4"],
  },
};

/** Sixty labels at 12 and 13 pixels: plain, on buttons and as links. */
export const SCREENS = Object.entries(THEMES).map(
  ([
    name,
    {
      labels,
      colours: [page, text, button, link],
    },
  ]) => {
    const styles = ["", `background: ${button}; border: 1px solid #888; border-radius: 4px`, `color: ${link}`];
    const cells = labels.map(
      (label, i) =>
        `<div><span style="font-size: ${12 + (i % 2)}px; padding: 6px 10px; ${styles[i % 3]}">${label}</span></div>`,
    );
    const html = `<title>${name}</title><body style="background: ${page}; color: ${text}; font-family: 'DejaVu Sans', 'Noto Sans CJK SC'; margin: 30px;
    display: grid; grid: auto-flow 54px / repeat(5, 1fr)">${cells.join("")}`;
    return { name, labels, html };
  },
);

/** The labels that no line of `texts` holds. Spaces are not compared. */
export function missedLabels(labels: string[], texts: string[]) {
  const bare = (text: string) => text.normalize("NFKC").replace(/\s/g, "");
  return labels.filter((label) => !texts.some((text) => bare(text).includes(bare(label))));
}
